"""Writes docs/api.md from the signatures and docstrings: python -m scripts.write_api_page."""

import importlib
import inspect
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
MODULES = ["", ".io", ".skeleton", ".metrics", ".datasets", ".plot", ".estimators"]
INTRODUCTION = """# API reference

Every public name, after `import viewfold as vf`. `help()` on one gives its parameters and an
example. A default of `None` stands for the one that the docstring states. The C++ reference is the
headers in `cpp/include/viewfold/`. `python -m scripts.write_api_page` writes this page.
"""


def summary(item) -> str:
    return " ".join((inspect.getdoc(item) or "").split("\n\n")[0].split()).replace("|", r"\|")


def parameters(function) -> str:
    signature = inspect.signature(function)
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def table(rows: list[tuple[str, str]]) -> str:
    lines = [f"| `{name}` | {text} |" for name, text in rows]
    return "\n".join(["| Name | What it does |", "|---|---|", *lines]) + "\n"


def describe_class(title: str, kind: type, public: list) -> str:
    """Members of a public base class are listed there."""
    bases = [base for base in kind.__mro__[1:] if base in public]
    rows = {}
    for owner in kind.__mro__:
        if owner.__module__.startswith("viewfold") and not any(owner in b.__mro__ for b in bases):
            for name, member in vars(owner).items():
                if isinstance(member, property):
                    rows.setdefault(name, (name, summary(member)))
                elif inspect.isfunction(member) or isinstance(member, classmethod):
                    call = getattr(kind, name)
                    if getattr(call, "__module__", "").startswith("viewfold"):
                        rows.setdefault(name, (name + parameters(call), summary(call)))
    text = summary(kind) + "".join(f" It has the members of `{base.__name__}`." for base in bases)
    if fields := getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", None):
        text += f" Fields: {', '.join(f'`{field}`' for field in fields)}."
    elif "__init__" in vars(kind) and "native" not in parameters(kind.__init__):
        text += f" Made by `{kind.__name__}{parameters(kind.__init__)}`."
    shown = [row for name, row in rows.items() if not name.startswith("_")]
    return f"### `{title}`\n\n{text}\n" + (f"\n{table(shown)}" if shown else "")


def page() -> str:
    sections = [INTRODUCTION]
    for suffix in MODULES:
        module = importlib.import_module(f"viewfold{suffix}")
        items = {name: getattr(module, name) for name in module.__all__}
        classes = {name: item for name, item in items.items() if inspect.isclass(item)}
        calls = [(n + parameters(f), summary(f)) for n, f in items.items() if inspect.isfunction(f)]
        constants = ", ".join(f"`{name}`" for name, item in items.items() if not callable(item))
        sections.append(f"## `vf{suffix}`\n\n{summary(module)}\n")
        sections += [table(calls)] if calls else []
        sections += [f"Constants: {constants}.\n"] if constants else []
        for name, kind in classes.items():
            sections.append(describe_class(f"vf{suffix}.{name}", kind, list(classes.values())))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
