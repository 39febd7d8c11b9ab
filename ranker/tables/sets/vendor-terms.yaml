# A vendor's terms of service, as its customer reads them.
Governing law: Which law governs the agreement?
Courts: Where must a dispute be brought?
Arbitration: Must disputes be settled by arbitration?
Automatic renewal: Does the subscription renew automatically?
Customer may cancel: Can the customer cancel at any time?
Vendor may end it: Can the vendor end the service without cause?
Refunds: Can the customer get a refund of fees that it has paid?
Payment due: {question: "How long does the customer have to pay an invoice?", type: duration}
Price changes: Can the vendor change its prices?
Notice of changes: {question: "How much notice is given before the terms change?", type: duration}
Liability cap: {question: "What is the most that the vendor can be liable for?", type: answer}
Indirect loss: Is the vendor liable for indirect or consequential damages?
Vendor indemnifies: Does the vendor defend the customer against claims of infringement?
Customer indemnifies: Must the customer indemnify the vendor?
Content ownership: Does the customer keep ownership of its content?
Data deletion: {question: "How long after the account is closed is the customer's data deleted?", type: duration}
Availability: Does the vendor commit to a level of uptime?
Assignment: Can the customer assign the agreement without the vendor's consent?
