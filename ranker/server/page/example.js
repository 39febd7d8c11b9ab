// What "Try an example" reads and asks.

export const NAME = "Harbour House (example).md";

export const QUESTION = "What does it cost to bring a dog?";

export const TEXT = `# Harbour House: notes for guests

## Arriving

Rooms are ready from **3 pm**. If you come earlier, leave your bags at the desk. After 10 pm, ring the bell by the gate.

## Animals

The garden is open to everyone until dusk. It costs £10 a night to bring a dog or a cat. Please keep it out of the dining room.

## Rooms

| Room | Sleeps | A night | View |
|---|---|---|---|
| Net Loft | 2 | £95 | Harbour |
| Pilot's Room | 2 | £120 | Harbour and lighthouse |
| Boat House | 4 | £160 | Garden |

## Breakfast

- Served from 7 to 10, and until 11 on Sundays.
- Tell us about allergies the evening before.

## Leaving

Check out by 11 am. A late departure costs £20, and must be agreed the day before.
`;
