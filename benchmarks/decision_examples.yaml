# Model-written and model-labelled. The local decider's prompts and weights were chosen on these alone.
# Each entry is a question and its states by label. States under `outside` fit none of the options.

- question:
    type: choice
    instructions: Which team should handle this message?
    options: {returns: "exchanges, refunds, wrong or damaged items", shipping: "delivery status, delays, lost parcels", billing: "charges, invoices, payment problems"}
  states:
    returns: ["The jacket is too tight in the shoulders. Can I swap it for a large?", "My order was delivered on time, but the mug inside was cracked.", I paid for blue and you sent green.]
    shipping: [It has been two weeks and nothing has turned up., The courier says he left it at the door but there is nothing there., I paid extra for next day and I am still waiting.]
    billing: [You took the money twice., "Could you put our VAT number on the receipt?", My card keeps being declined at checkout.]
  outside: ["Are you hiring warehouse staff?", What a lovely sunset we had yesterday., "How do I prune a pear tree?"]
- question:
    type: choice
    instructions: What kind of issue is this?
    options: [bug report, feature request, usage question, documentation fix]
  states:
    bug report: [Since 2.3 the exporter crashes with a KeyError whenever a row is empty., Clicking Save does nothing in Firefox. It works in Chrome., Memory grows without bound after about an hour of streaming.]
    feature request: [It would be great to have a dark theme., Please add support for reading Parquet files., "Could the tool get an option to skip hidden folders? Today there is no way."]
    usage question: ["How do I point the client at a proxy?", "What is the right way to run two workers on one queue?"]
    documentation fix: [The README spells receive wrongly in the second paragraph., The install guide links to a page that no longer exists.]
  outside: [Cheap watches for sale at half price today only, My grandmother turns ninety on Sunday.]
- question:
    type: choice
    instructions: Which specialist should see this patient?
    options: [cardiology, dermatology, orthopaedics, neurology, gastroenterology, ophthalmology, psychiatry]
  states:
    cardiology: ["A man of 61 reports tightness in the chest on climbing stairs, spreading to the left arm and easing with rest.", Palpitations and an irregular pulse for three days.]
    dermatology: [An itchy red patch on both elbows that flakes., A mole on her back has darkened and grown.]
    orthopaedics: [Twisted his knee playing football and cannot bear weight on it., "She fell on an outstretched hand, and the wrist is swollen and bent."]
    neurology: ["Two episodes of losing consciousness with jerking limbs, followed by confusion.", Tremor of the right hand at rest and a shuffling walk.]
    gastroenterology: [Burning behind the breastbone after meals and a sour taste at night., Six weeks of diarrhoea with blood.]
    ophthalmology: [Sees flashes and a dark curtain on the left side.]
    psychiatry: ["Has stopped going out, sleeps all day and says that life is pointless."]
  outside: [The printer on the second floor is out of toner., "Where can visitors park?", The quarterly budget was approved.]
- question:
    type: choice
    instructions: What type of clause is this?
    options: {termination: how the agreement ends, confidentiality: keeping information secret, liability: limits on damages, payment: fees and when they are due, governing_law: which law and courts apply, intellectual_property: who owns the work}
  states:
    termination: [Either party may withdraw on thirty days' written notice., "If the Customer fails to pay for two months running, the Supplier may cancel this contract at once."]
    confidentiality: ["The Recipient shall not disclose the Materials to any third party, and shall protect them with the care that it gives its own, for five years after this agreement ends."]
    liability: [In no event shall the Supplier owe more than the fees paid in the previous twelve months., Neither side is answerable for lost profits or indirect loss.]
    payment: [Invoices are to be settled within 45 days. Late sums bear interest at 2% a month.]
    governing_law: [Disputes shall be heard only in Edinburgh., This contract is construed under the statutes of Ontario.]
    intellectual_property: ["All designs, code and inventions made under this contract vest in the Client on creation."]
  outside: [Whisk the eggs until pale., The train to Leeds leaves from platform four., Employees may wear jeans on Fridays.]
- question:
    type: choice
    instructions: What does the writer feel?
    options: [joy, anger, fear, sadness, surprise]
  states:
    joy: [I got the job and I cannot stop smiling., We spent the whole day at the lake and it was perfect.]
    anger: [They towed my car from my own drive. Somebody is going to pay for this., Third time this week that he has taken credit for my work!]
    fear: [There are footsteps downstairs and I live alone., The biopsy result comes tomorrow and my hands will not stop shaking.]
    sadness: [The house is so quiet since the dog died., Nobody came to my birthday.]
    surprise: ["Wait, you two are brothers? I had no idea!"]
  outside: [The meeting is in room 12., Water boils at 100 degrees Celsius.]
- question:
    type: choice
    instructions: Which shelf does this book belong on?
    options: {history: the past and its events, cookery: food and recipes, travel: guides and journeys, crime: detective and mystery fiction, gardening: plants and gardens, self_help: advice on living better}
  states:
    history: ["Drawing on letters and parish rolls, the author follows three families through the plague years and shows how the shortage of labour broke the old manors.", How the spice trade made and ruined Venice between 1200 and 1600.]
    cookery: ["Eighty weeknight suppers that need one pan and half an hour, from miso aubergine to a very good dal.", A baker from Lisbon shares the tarts and breads of her childhood.]
    travel: ["With a bicycle and a tent she set off from Tbilisi, and eleven months later reached the Pacific. This is what she saw on the way.", "Where to sleep, eat and swim on forty Greek islands."]
    crime: ["When the head gardener is found dead among the roses, Inspector Vale finds that everyone at the manor has lied about the evening.", A retired judge receives a confession to a killing for which she jailed another man.]
    gardening: ["What to sow, lift and prune in each month, with plans for shady yards."]
    self_help: [Small habits compound. This book shows how to stop putting things off and get your mornings back.]
  outside: [Your parcel is out for delivery., Error 502 from the upstream server., Solutions to the exercises in linear algebra and tensor calculus.]
- question:
    type: choice
    instructions: What should the moderator do with this comment?
    options: {allow: an ordinary and polite comment, spam: advertising or a scam, abuse: insults or threats}
  states:
    allow: ["Thanks, the second diagram cleared it up for me.", "I disagree with the conclusion, since the sample seems small.", "Does this also work on older boilers?"]
    spam: [Earn 5000 a week from home! Click the link in my profile., Best prices on replica handbags. Message me now.]
    abuse: [Only a brainless idiot would write this., I know where you live and you will be sorry.]
- question:
    type: choice
    instructions: What is the cause of this failure?
    options: {network: connections and name lookup, disk: storage is full or failing, memory: the process ran out of memory, permission: access was denied, configuration: a setting is wrong or missing}
  states:
    network: ["dial tcp: i/o timeout after 30s", could not resolve host db.internal]
    disk: ["write /var/log/app.log: no space left on device", "EXT4-fs error: bad block on sda1"]
    memory: [container was OOMKilled with exit code 137, "java.lang.OutOfMemoryError: heap"]
    permission: [403 Forbidden for user deploy, "EACCES: cannot open /etc/shadow"]
    configuration: [required variable DATABASE_URL is not set, unknown key 'prot' in server.yaml]
  outside: [Build finished and all 212 tests passed., Lunch is on me today.]
- question:
    type: choice
    instructions: What does the tenant need?
    options: [blocked_drain, water_leak, no_hot_water, heating_failure, power_cut, broken_light, lost_keys, broken_lock, broken_window, pests, mould, noise_complaint, rubbish_collection, parking_permit, pay_rent, rent_increase, deposit_return, end_tenancy, renew_lease, add_flatmate, pet_permission, lift_out_of_order, internet_setup, smoke_alarm, fridge_repair, washing_machine_repair, garden_upkeep, reference_letter]
  states:
    blocked_drain: [the sink takes an hour to empty]
    water_leak: [something is dripping through the bedroom ceiling]
    no_hot_water: [the shower only runs cold]
    heating_failure: [radiators are stone cold and we are freezing]
    power_cut: [none of the sockets or lights work]
    lost_keys: [i think i left my fob on the bus and cannot get in]
    broken_lock: [my key turns but the front door will not open]
    pests: [there are mice in the kitchen]
    mould: [black spots are spreading on the bathroom wall]
    noise_complaint: [upstairs plays drums until 3am]
    rubbish_collection: [the bins have not been emptied]
    pay_rent: [which account do i send this month's money to]
    rent_increase: [why am i being asked for 80 more each month]
    deposit_return: [i moved out in may and still have not had my money back]
    end_tenancy: [i want to give notice]
    renew_lease: [my contract ends in june and i would like to stay on]
    add_flatmate: [can my partner move in]
    pet_permission: [am i allowed a kitten]
    smoke_alarm: [the thing on the ceiling beeps every minute]
    fridge_repair: [the milk is warm and the freezer has thawed]
    washing_machine_repair: [the drum will not spin and my clothes are soaked]
    reference_letter: [my next landlord wants you to confirm that i was a good tenant]
  outside: [who won the cup final, recommend a novel for my aunt, how far is the moon, my tooth hurts, which paint colour suits a small room, how much are houses selling for round here]
- question:
    type: choice
    instructions: Which expense category is this?
    options: {airfare: flights, lodging: hotels, meals: food and drink, ground_transport: "taxis, trains and car hire", software: licences and subscriptions, hardware: computers and devices, office_supplies: stationery, training: courses and conferences, postage: couriers and stamps, advertising: marketing spend, legal: lawyers' fees, utilities: "power, water and phone"}
  states:
    airfare: [Lufthansa FRA to OSL return in economy]
    lodging: [Two nights at the Hilton by the airport]
    meals: [Dinner with the client at the hotel restaurant, Sandwiches for the workshop]
    ground_transport: [Uber from the airport to the office]
    software: [Photoshop annual plan]
    hardware: [27-inch monitor and a docking station]
    office_supplies: [Ten reams of A4 and some staples]
    training: [Ticket for a two-day Kubernetes workshop]
    postage: [Sent the signed contract by DHL]
    advertising: [Sponsored posts for the spring launch]
    legal: [Solicitor's review of the lease]
    utilities: [Electricity for March]
  outside: [I love the smell of rain., "Who is on call this weekend?", Donation to the animal shelter]
- question:
    type: choice
    instructions: How did the guest reply to the invitation?
    options: {accepts: will come, declines: will not come, unsure: does not know yet}
  states:
    accepts: [Count me in!, I would not miss it for the world.]
    declines: ["I would love to come, but I am abroad that week.", "Sorry, we cannot make it."]
    unsure: [It depends on my shifts. I will tell you on Friday., "Maybe, if I can find a babysitter."]
  outside: [Copper conducts electricity well.]
- question:
    type: choice
    instructions: What field is this abstract from?
    options: [astronomy, biology, economics, linguistics, computer science]
  states:
    astronomy: ["We report periodic dimming of a nearby red dwarf, consistent with two rocky companions. A neural network was used to reject false signals in the light curves."]
    biology: ["Knocking out the gene in zebrafish delayed fin regrowth, and the effect was reversed by restoring the protein in skin cells alone.", "Honeybee colonies trade off foraging cost against nectar quality, much as a market would."]
    economics: ["Comparing counties on either side of a state border, we find that a higher wage floor raised prices slightly and left employment unchanged."]
    linguistics: ["Recordings of three generations in one valley show the two back vowels merging, led by younger women."]
    computer science: [We give a lock-free queue whose operations take constant amortised time and prove it linearisable., "Our scheduler auctions idle machines among jobs, cutting tail latency by a third."]
  outside: [Please remember to lock the bike shed., Two for one on pizzas every Tuesday.]

- question: {type: score, instructions: "How urgent is this ticket?", levels: [not urgent, somewhat urgent, very urgent]}
  states:
    0: ["Whenever you have a moment, the logo looks a little blurry.", Just an idea for next year. No rush., A typo on the about page.]
    1: [Exports are slow and I need the report by the end of the week., One of our ten users cannot log in but has a workaround.]
    2: [The whole site is down and we lose orders every minute., Smoke is coming from the server room!, Payroll must go out in an hour and the system is locked.]
- question: {type: score, instructions: "How frustrated is the customer?", levels: [calm, mildly annoyed, frustrated, furious]}
  states:
    0: ["Hello, could you tell me your opening hours? Thank you.", I would like to update my address.]
    1: ["It is a bit of a nuisance that the app logs me out, but fine.", The parcel was a day late which was not ideal.]
    2: [This is the third time I have written and still nothing works., I have spent two hours on this and I am getting nowhere.]
    3: [THIS IS A DISGRACE. Cancel everything or you will hear from my lawyer!, You thieves have ruined my wedding and I will never forgive it.]
- question: {type: score, instructions: "How was the guest's stay?", levels: [terrible, poor, average, good, excellent]}
  states:
    0: ["Bedbugs, a broken toilet and a manager who laughed at us.", We left at midnight and slept in the car instead.]
    1: [The room was tired and the breakfast cold., "Nice view, but too noisy to sleep well."]
    2: [It did the job for one night., "Some things were fine, some less so."]
    3: ["Clean and comfortable, though parking was tight.", Pleasant staff and a decent bed.]
    4: [The best week of our lives. Every detail was perfect., We have already booked again and told all our friends. Wonderful!]
- question: {type: score, instructions: "How severe is the injury?", levels: ["none: nobody was hurt", "minor: first aid was enough", "serious: needed a hospital", "fatal: somebody died"]}
  states:
    0: [A pallet fell in an empty aisle., He slipped but caught the rail and was fine.]
    1: [She cut her finger and put a plaster on it., A small burn was held under the tap and he went back to work.]
    2: [His leg was crushed and he had surgery that night., She was taken away by ambulance with a head wound.]
    3: [The driver was killed instantly., He did not survive the fall.]
- question: {type: score, instructions: "How formal is the writing?", levels: [casual, neutral, formal]}
  states:
    0: [lol yeah gimme a sec, "hey dude, wanna grab food?"]
    1: [I will send the file tomorrow., The shop closes at six.]
    2: ["Dear Sir, I write to acknowledge receipt of your letter of the 4th instant.", The undersigned hereby requests the honour of your presence.]
- question: {type: score, instructions: "How experienced is the candidate?", levels: [beginner, intermediate, senior, leading expert]}
  states:
    0: [I finished my first course last month and have never had a job in the field., Student looking for a first internship.]
    1: [Three years as a developer on a small team., I have done this for a couple of years and can handle routine tasks alone.]
    2: [Twelve years in the trade and I lead a team of eight.]
    3: [I wrote the standard textbook and chair the international committee., "Thirty years of research, forty patents and the field's highest prize."]
- question: {type: score, instructions: "How likely is this lead to buy?", levels: [low, medium, high]}
  states:
    0: [Please take me off your list., We have just signed with a competitor.]
    1: [We are comparing a few vendors and may decide next quarter., "Looks interesting. Could you send a brochure?"]
    2: [The budget is approved. Send the contract today., "We want fifty seats. Where do I pay?"]

- question: {type: noul, instructions: "Is the customer asking for a refund?"}
  states:
    true: [I want my money back., Please reverse the charge for the lamp., "The course was not as described, so I expect to be reimbursed."]
    false: ["Do you have this in red?", Thanks for the refund last month. I would now like to order again., "I do not want a refund, just send the missing part."]
- question: {type: noul, instructions: The message contains personal contact details.}
  states:
    true: [Ring me on 555 0134 after six., Write to jo@example.com., I live at 14 Mill Lane in Derby.]
    false: [The build is green again., Contact details are never shared with advertisers., See you at lunch.]
- question: {type: noul, instructions: "Does this need a human?", "true": "the writer asks for a person, or is in danger", "false": a routine question}
  states:
    true: [Let me talk to a real agent., I smell gas and feel dizzy., Stop sending me bot replies and get your manager.]
    false: ["What time do you open?", "How do I reset my password?", "Do you ship to Spain?"]
- question: {type: noul, instructions: "Did the deployment succeed?", "true": it finished and the service is healthy, "false": it failed or was rolled back}
  states:
    true: [All twelve pods are running the new version., "The first attempt timed out, but the retry went through and checks are green.", '{"status": "ok", "errors": 0}']
    false: [Health checks never passed so we went back to the old build., '{"status": "failed", "errors": 3}', "The image was built successfully, but the migration crashed and nothing was released."]
- question: {type: noul, instructions: "Is this dish suitable for vegetarians?"}
  states:
    true: [Roast squash with lentils and feta., "Tomato soup with basil, made with vegetable stock.", Mushroom risotto.]
    false: [Spinach salad with crisp bacon., Green beans cooked in chicken stock., Lamb stew with carrots.]
- question: {type: noul, instructions: "Can I cancel without paying?"}
  states:
    true: [Bookings may be cancelled at any time at no charge., We dropped the cancellation fee in 2020 and have not brought it back.]
    false: [All bookings are final and the full price is due even if you do not come., "Changing dates is free. Cancelling costs one night's rate, whenever you do it."]
- question: {type: noul, instructions: is the bridge open to cars, "true": the text says so, "false": the text says otherwise or does not say}
  states:
    true: ["The bridge carries two lanes of road traffic and a footpath. It was closed for repairs in 1998 and reopened the next year.", Drivers pay a toll of two euros to cross the bridge.]
    false: ["Built for motor traffic in 1931, the bridge has been kept for walkers and cyclists since the tunnel opened.", The bridge carries only the railway., The town is known for its cheese market.]
- question: {type: noul, instructions: "Is the writer being rude?"}
  states:
    true: ["Did you even go to school? Useless.", Shut up and do your job.]
    false: ["I am afraid this is wrong, could you check it again?", Many thanks for your patience., The weather is awful today.]
- question: {type: noul, instructions: "Does the email set a deadline?", "true": it names a date or time by which to act}
  states:
    true: [Send me the slides by noon on Thursday., Applications close on 3 March., I need an answer before the board meets tomorrow.]
    false: [Send the slides whenever they are ready., We met on Thursday and it went well., Welcome to the team!]
- question: {type: noul, instructions: The patient has a fever.}
  states:
    true: [Temperature 39.4 with chills., She has been burning up all night.]
    false: [No fever or cough. Complains of back pain., Sprained ankle and otherwise well., The fever broke last week and has not returned.]
- question: {type: noul, instructions: "Is this a phishing attempt?", "true": it tries to trick the reader into giving up secrets or money, "false": an honest message}
  states:
    true: [Your account is locked! Reply with your password and card number within one hour., You have won a prize. Wire us the handling fee to claim it.]
    false: [Here are the minutes from Monday., Reminder from IT that we will never ask for your password., Your library book is due on Friday.]
- question: {type: noul, instructions: "Does the warranty cover water damage?"}
  states:
    true: ["The plan covers drops, spills and power surges for two years.", "Unlike most makers, we repair phones that have been submerged, free of charge."]
    false: ["The warranty covers faults in manufacture. Damage by liquids, drops or misuse is excluded.", Contact with water voids the warranty.]
- question: {type: noul, instructions: "Should this be flagged?", "true": it mentions a lawyer or a court, "false": it mentions no legal action}
  states:
    true: [My solicitor will be in touch., I am going to sue you., The judge ordered you to pay by May.]
    false: [This is the worst service I have ever had., Please send a new cable., I hate this stupid app.]
- question: {type: noul, instructions: "Is this for the night shift?", "true": it is about cleaning, "false": it is about deliveries}
  states:
    true: [The canteen floor needs mopping., Somebody should wipe down the windows and empty the bins.]
    false: [A lorry is bringing six pallets., The courier dropped off two parcels.]
- question: {type: noul, instructions: "Does the rule apply?", "true": the writer is a child}
  states:
    true: [I am nine and my mum said I could ask you about my homework., My teacher gave me a gold star in year three today.]
    false: [I retired last year after four decades at the bank., My wife and I are remortgaging.]
