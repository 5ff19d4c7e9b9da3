"""Where tables and figures go: the terminal, an output folder, and on request the docs page."""

import io
import re
import shutil

from matplotlib.figure import Figure
from PIL import Image


def new_figure(width, height, rows=1, columns=1, **options):
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def _cell(value):
    return value if isinstance(value, str) else f"{value:#.3g}".rstrip(".") if value else "0"


def _line(cells):
    return f"| {' | '.join(map(_cell, cells))} |"


class Report:
    """Writes results.md as the run goes, so that an interrupted run keeps what it found."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "results.md"
        self.blocks, self.tables, self.publishable = [], {}, []

    def write(self, block):
        print(block, end="\n\n", flush=True)
        self.blocks.append(block)
        self.path.write_text("\n\n".join(self.blocks) + "\n", "utf-8")

    def table(self, name, header, rows, caption):
        """`rows` maps each row's label to its cells. The caption names the data."""
        body = [_line([label, *cells]) for label, cells in rows.items()]
        lines = [_line(header), "|---" + "|--:" * (len(header) - 1) + "|", *body]
        self.tables[name] = "\n".join([*lines, "", caption])
        self.write(self.tables[name])

    def figure(self, name, figure, *, shows_samples_of=None):
        rendered = io.BytesIO()
        figure.savefig(rendered, format="png", dpi=90, bbox_inches="tight")
        picture = Image.open(rendered).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
        picture.save(self._add(f"{name}.png", shows_samples_of), optimize=True)

    def animation(self, name, frames):
        path = self._add(f"{name}.gif", None)
        frames[0].save(path, save_all=True, append_images=frames[1:], duration=80, loop=0)

    def _add(self, name, source):
        # Samples of a real data set belong to its publisher, and stay in the output folder.
        is_real = source is not None and source.is_real
        path = self.path.with_name(f"real-{name}" if is_real else name)
        if not is_real:
            self.publishable.append(path)
        self.write(f"![{path.stem}]({path.name})")
        return path


def update_page(page, report):
    """Put each table between its markers, <!-- name --> and <!-- end -->, and copy the figures."""
    text = page.read_text("utf-8")
    for name, table in report.tables.items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", text, re.S)
        if not place:
            raise ValueError(f"{page} has no marker <!-- {name} -->")
        text = f"{text[: place.start(1)]}{table}\n{text[place.end(1) :]}"
    images = page.parent / "images" / page.stem
    images.mkdir(parents=True, exist_ok=True)
    for path in report.publishable:
        shutil.copyfile(path, images / path.name)
    page.write_text(text, "utf-8")
