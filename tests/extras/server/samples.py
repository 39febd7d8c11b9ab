"""Documents of each kind, as people would drop them on the page or serve them."""

import io

import docx

from tests.extras.pdf.files import FARES, PROSE, cells, grid, lines, pdf, text

DOG = "What does it cost to bring a dog?"
ANSWER = "It costs £10 a night to bring a dog 🐕."
PARAGRAPH = f"The garden 👨‍👩‍👧 closes at dusk. {ANSWER} Towels are 𝓯𝓻𝓮𝓮."
GUESTS = f"""\
# Guests 🏨🏨

😀😀 Breakfast is at **seven**, in the *old* `kitchen`.

## Animals

{PARAGRAPH}

## Arriving

3. Sign in.
   - Bring a pen.
4. Pay.

| Room | Sleeps |
|---|---|
| Loft | 2 |

```sh
book --nights 2
  --room loft
```
"""
KILN = """\
<!doctype html><html><body><main><h1>Kiln</h1><p>The kiln is <b>fired</b> on Fridays &amp; cools for two days.</p>
<ul><li>Glaze<ul><li>Celadon</li></ul></li></ul>
<table><tr><th>Cone</th><th>Heat</th></tr><tr><td>Six</td><td>1,222</td></tr></table></main></body></html>
"""
CAFE = "The café opens at nine, and a crème brûlée costs €4 – “the best in town”, says the naïve owner’s fiancée."


def ferries():
    """Two pages, with a ruled table of fares on the second."""
    first = text(720, "Ferries", size=20, font="bold") + lines(690, PROSE)
    table = cells(700, FARES[:1], font="bold") + cells(686, FARES[1:])
    return pdf(first, table + grid((66, 194, 324, 454), (711, 697, 683, 669, 655)))


def lease():
    made = docx.Document()
    made.add_heading("Lease", 1)
    made.add_paragraph("The rent is due on the first day of each month.")
    made.add_paragraph("Keep the gutters clear.", style="List Bullet")
    made.save(content := io.BytesIO())
    return content.getvalue()


def files():
    return {
        "ferries.pdf": ferries(),
        "lease.docx": lease(),
        "kiln.html": KILN.encode(),
        "cafe.txt": CAFE.encode("cp1252"),
    }
