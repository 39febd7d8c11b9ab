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

- question:
    type: choice
    instructions: What does the person need?
    options:
      reset_password: reset password (office IT)
      vpn_access: vpn access (office IT)
      printer_jam: printer jam (office IT)
      toner_order: toner order (office IT)
      new_laptop: new laptop (office IT)
      software_install: software install (office IT)
      licence_count: licence count (office IT)
      wifi_guest: wifi guest (office IT)
      mailbox_full: mailbox full (office IT)
      shared_mailbox: shared mailbox (office IT)
      phishing_report: phishing report (office IT)
      restore_file: restore file (office IT)
      folder_permission: folder permission (office IT)
      two_factor: two factor (office IT)
      ticket_status: ticket status (office IT)
      slow_computer: slow computer (office IT)
      screen_broken: screen broken (office IT)
      book_room: book room (office IT)
      projector_help: projector help (office IT)
      lost_device: lost device (office IT)
      enrol_course: enrol course (university)
      drop_course: drop course (university)
      exam_date: exam date (university)
      exam_results: exam results (university)
      resit: resit (university)
      deadline_extension: deadline extension (university)
      tuition_fees: tuition fees (university)
      scholarship: scholarship (university)
      transcript: transcript (university)
      graduation: graduation (university)
      library_hours: library hours (university)
      renew_book: renew book (university)
      library_fine: library fine (university)
      dorm_application: dorm application (university)
      student_card: student card (university)
      change_major: change major (university)
      timetable: timetable (university)
      study_abroad: study abroad (university)
      counselling: counselling (university)
      careers_advice: careers advice (university)
      book_appointment: book appointment (clinic)
      cancel_appointment: cancel appointment (clinic)
      move_appointment: move appointment (clinic)
      repeat_prescription: repeat prescription (clinic)
      side_effects: side effects (clinic)
      dosage: dosage (clinic)
      test_results: test results (clinic)
      vaccination: vaccination (clinic)
      sick_note: sick note (clinic)
      referral: referral (clinic)
      register_patient: register patient (clinic)
      medical_records: medical records (clinic)
      opening_hours: opening hours (clinic)
      parking: parking (clinic)
      update_address: update address (clinic)
      complaint: complaint (clinic)
      interpreter: interpreter (clinic)
      home_visit: home visit (clinic)
      report_cheater: report cheater (online game)
      ban_appeal: ban appeal (online game)
      missing_purchase: missing purchase (online game)
      refund_purchase: refund purchase (online game)
      change_username: change username (online game)
      server_status: server status (online game)
      lag: lag (online game)
      crash_report: crash report (online game)
      patch_notes: patch notes (online game)
      redeem_code: redeem code (online game)
      add_friend: add friend (online game)
      mute_player: mute player (online game)
      parental_controls: parental controls (online game)
      delete_account: delete account (online game)
      transfer_progress: transfer progress (online game)
      system_requirements: system requirements (online game)
      leaderboard: leaderboard (online game)
      greeting: greeting (chat)
      farewell: farewell (chat)
      gratitude: gratitude (chat)
      agree: agree (chat)
      disagree: disagree (chat)
      human_agent: human agent (chat)
      bot_identity: bot identity (chat)
      capabilities: capabilities (chat)
      say_again: say again (chat)
      start_over: start over (chat)
  states:
    reset_password: [i am locked out because i forgot my login, need a new password for my laptop, how do i change the word i sign in with]
    vpn_access: [cannot reach the intranet from home, how do i connect to the company network while abroad, the tunnel keeps dropping every ten minutes]
    printer_jam: [paper is stuck inside the copier, tray two keeps chewing up pages]
    toner_order: ['prints are coming out faint, can you send a new cartridge', we have run out of black ink on the third floor]
    new_laptop: [my computer is five years old and i want a replacement, please order a macbook for our new starter]
    software_install: [can you put photoshop on my machine, i need python set up on this pc]
    licence_count: [how many seats of tableau do we have left, are there any spare office licences]
    wifi_guest: [what is the network code for visitors, my client needs to get online in the meeting room]
    mailbox_full: [outlook says i am over quota, i cannot receive messages as there is no space left]
    shared_mailbox: [add me to the sales inbox, our team needs one common email address]
    phishing_report: [i got a dodgy email asking for my bank details, somebody pretending to be the boss wants gift cards]
    restore_file: ['i deleted a spreadsheet by mistake, can you get it back', need last tuesday's version of the budget]
    folder_permission: [it says access denied when i open the finance drive, let anna edit the contracts directory]
    two_factor: [i have a new phone and my authenticator codes are gone, the text with the six digits never arrives]
    ticket_status: [any news on the request i logged on monday, has anyone looked at case 4471 yet]
    slow_computer: [everything takes ages to open, my pc crawls after the update]
    screen_broken: [i dropped it and the display is cracked, there are green lines across my monitor]
    book_room: [reserve the boardroom for three o'clock, is there somewhere for eight people to meet tomorrow]
    projector_help: [my slides will not show on the big screen, which cable do i use to present]
    lost_device: [i left my work phone on the train, my tablet was stolen from the car]
    enrol_course: [sign me up for organic chemistry, how do i get into the statistics module]
    drop_course: [i no longer want to take french, take me off the economics class]
    exam_date: [when is the maths final, what day do i sit the biology paper]
    exam_results: [did i pass, when will my marks be out, what grade did i get in law]
    resit: ['i failed, can i take it again', is there a second attempt in august]
    deadline_extension: [i need a few more days for my essay, can i hand it in late as i have been ill]
    tuition_fees: [how much does the masters cost, what do overseas students pay a year]
    scholarship: [is there any funding for good grades, how can i apply for a bursary]
    transcript: [i need an official record of my grades for an employer, send my academic record to another school]
    graduation: [when is the ceremony and how many guests can come, where do i hire a gown]
    library_hours: [how late can i study in the reading room, is the library open on sunday]
    renew_book: [can i keep this textbook for another week, extend my loans please]
    library_fine: [what do i owe for returning it late, i want to pay my overdue charge]
    dorm_application: [i would like a room on campus next year, how do i get a place in halls]
    student_card: [i lost my id and need another, my campus pass does not open the doors]
    change_major: [i want to switch from physics to history, can i move to a different degree]
    timetable: [what lectures do i have on thursday, where is my next class]
    study_abroad: [can i spend a term in japan, tell me about exchange programmes]
    counselling: [i feel overwhelmed and need to talk to someone, is there a therapist for students]
    careers_advice: [can someone look over my cv, where do i find summer internships]
    book_appointment: [i need to see a doctor this week, can you fit me in tomorrow morning]
    cancel_appointment: [i cannot make it on friday after all, please take me off today's list]
    move_appointment: [can i come on wednesday instead, shift my visit to a later time]
    repeat_prescription: [i am running out of my tablets, need another month of my inhaler]
    side_effects: [is it normal to feel dizzy on these pills, what could this medicine do to me]
    dosage: [how many should i take a day, is two spoonfuls too much for a child]
    test_results: [is my blood work back, what did the scan show]
    vaccination: [am i due a tetanus jab, i would like the flu shot]
    sick_note: [my employer wants proof that i was unwell, i need a letter to be off work]
    referral: [can you send me to a skin specialist, i want to be put forward to see a surgeon]
    register_patient: [i just moved here and need a gp, how do i join this practice]
    medical_records: [i want a copy of my notes, can i see my health history]
    opening_hours: [what time do you close, are you open on saturdays]
    parking: [where can i leave my car, are there disabled bays outside]
    update_address: [i have moved house, my postcode is different now]
    complaint: [the receptionist was rude to me, i am unhappy with how i was treated]
    interpreter: [my mother speaks only polish, can someone translate at the visit]
    home_visit: ['he is too weak to get out of bed, can a nurse come', could the doctor come round to us]
    report_cheater: [this guy is shooting through walls, a player in my match is using an aimbot]
    ban_appeal: [i was suspended unfairly, 'please lift the block on my account, i did nothing wrong']
    missing_purchase: [i paid for gems and never got them, the skin i bought is not in my inventory]
    refund_purchase: [my son spent 200 without asking and i want it back, 'i bought the wrong pack, return my money']
    change_username: [i want a different gamertag, can i rename my character]
    server_status: [is the game down right now, why can nobody log in tonight]
    lag: [my ping is through the roof, everything stutters and i keep rubber banding]
    crash_report: [it closes to desktop when i load the map, the app quits at the title screen]
    patch_notes: [what changed in the last update, did they nerf the sniper this week]
    redeem_code: [where do i enter my voucher, i have a promo key to use]
    add_friend: [how do i invite my brother to my list, send a buddy request to zed99]
    mute_player: [i do not want to hear him any more, how do i silence someone in voice chat]
    parental_controls: [limit my daughter to one hour a day, how do i stop my kid chatting to strangers]
    delete_account: [remove my profile for good, i want all my data erased]
    transfer_progress: [can i move my save from xbox to pc, will my level carry over to a new phone]
    system_requirements: [will it run on my old laptop, how much ram do i need]
    leaderboard: [who is the top player this season, where do i rank in my country]
    greeting: [hi there, good morning to you]
    farewell: [see you later, 'that is all, bye']
    gratitude: ['cheers, that helped', much appreciated]
    agree: [yes that is right, 'sure, go ahead']
    disagree: ['no, that is wrong', definitely not]
    human_agent: [let me speak to a real person, put me through to someone]
    bot_identity: [am i talking to a machine, who are you exactly]
    capabilities: [what can you help with, what sort of things do you do]
    say_again: ['sorry, i missed that', could you go over that once more]
    start_over: [forget all that and begin again, go back to the beginning]
  outside: [how long do i boil an egg, who painted the night watch, my car makes a grinding noise, what is the capital of peru, will it rain at the weekend, how do i get wine out of a carpet, is gold a good investment, name a fast breed of dog, when do tulips flower, how tall is the eiffel tower, i need a plumber, what time is the match on tv, how do i knit a scarf, order me a pizza, how do volcanoes form, find a cheap flight to rome, my landlord will not fix the boiler, what is a good name for a cat, who invented the telephone, how do i change a bike tyre]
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
