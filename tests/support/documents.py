"""Real PDF and DOCX files, and feeds, as bytes."""

import io
from xml.sax.saxutils import escape


def make_pdf(*pages, password=None):
    """A page is its text, or None for a picture with no text, as a scanner makes."""
    from PIL import Image
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfbase.pdfmetrics import registerFont
    from reportlab.pdfbase.ttfonts import TTFont
    from reportlab.pdfgen.canvas import Canvas

    registerFont(TTFont("Vera", "Vera.ttf"))  # ships with reportlab, and has the fi and fl ligatures
    file = io.BytesIO()
    canvas = Canvas(file, encrypt=password)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (40, 40), 200)), 50, 400, 400, 400)
        else:
            text = canvas.beginText(50, 780)
            text.setFont("Vera", 10)
            text.textLines(page)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def make_docx(*blocks):
    """A block is a paragraph (**this** is bold), or a table as a list of rows."""
    import docx

    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            paragraph = document.add_paragraph()
            for number, run in enumerate(block.split("**")):
                paragraph.add_run(run).bold = number % 2 == 1
        else:
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def make_rss(*items):
    """An item is (link, title, HTML summary, RFC 822 date)."""
    template = "<item><link>{}</link><title>{}</title><description>{}</description><pubDate>{}</pubDate></item>"
    body = "".join(template.format(*map(escape, item)) for item in items)
    return f'<?xml version="1.0"?>\n<rss version="2.0"><channel><title>News</title>{body}</channel></rss>'.encode()
