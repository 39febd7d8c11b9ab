# A privacy policy, as the person or business whose data it covers reads it.
Last updated: {question: "On what date did this policy take effect or last change?", type: date}
Data collected: What personal data is collected?
Location: Is location data collected?
Cookies: Are cookies or similar trackers used?
Sold: Is personal data sold?
Advertising: Is personal data used for targeted advertising?
Model training: Is personal data used to train machine learning models?
Service providers: Is personal data shared with service providers?
Authorities: Can personal data be given to law enforcement?
Transfers abroad: Is personal data transferred to other countries?
Retention: {question: "How long is personal data kept?", type: answer}
Access: Can a person get a copy of their data?
Deletion: Can a person have their data deleted?
Marketing: Can a person opt out of marketing messages?
Minimum age: {question: "How old must a person be to use the service?", type: number}
Breach notice: Are people told when their data has been breached?
Notice of changes: Are people told before the policy changes?
Contact: How can the company be contacted about privacy?
