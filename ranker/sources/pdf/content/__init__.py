"""What is drawn on each page, and where? Only this folder calls PDFium."""
