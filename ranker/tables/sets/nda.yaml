# A non-disclosure agreement, as the party that receives information reads it.
Mutual: Are both parties bound to keep the other's information confidential?
Effective date: {question: "On what date does the agreement take effect?", type: date}
Term: {question: "How long does the agreement last?", type: duration}
Survival: Does the duty of confidence go on after the agreement ends?
Purpose: For what purpose may the confidential information be used?
Marking: Must information be marked as confidential to be protected?
Spoken information: Is information that is disclosed orally protected?
Employees: May the recipient share confidential information with its employees?
Advisers: May the recipient share confidential information with its advisers or contractors?
Compelled disclosure: Must the recipient give notice if the law compels it to disclose?
Own development: May the recipient develop similar information independently?
Return or destroy: Must the recipient return or destroy the information at the end?
Copies kept: May the recipient keep a copy afterwards?
Reverse engineering: May the recipient reverse engineer what it receives?
Soliciting staff: Is the recipient barred from soliciting the other party's employees?
Injunction: May the discloser seek an injunction against a breach?
Governing law: Which law governs the agreement?
