"""Print docs/reference.md: every public name of the package, with its signature and docstring."""

import ast
import inspect
import textwrap
from itertools import pairwise

import exactcert

OPENING = """\
# Python reference

`make docs` writes this page from the docstrings. [Python](api.md) is the introduction to it."""


def definition_of(value):
    """The syntax tree of a function or a class, whose annotations read as they were written."""
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def function_entry(name, node):
    """Its call, with a line for each argument if it has many, and its docstring."""
    arguments = node.args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    parts = list(map(argument_text, arguments.args, defaults))
    if arguments.vararg:
        parts.append(f"*{ast.unparse(arguments.vararg)}")
    elif arguments.kwonlyargs:
        parts.append("*")
    parts += map(argument_text, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        parts.append(f"**{ast.unparse(arguments.kwarg)}")
    inside = ", ".join(parts)
    if len(inside) > 60:
        inside = "".join(f"\n    {part}," for part in parts) + "\n"
    call = f"{name}({inside}) -> {ast.unparse(node.returns)}"
    return f"### `{name}`\n\n```\n{call}\n```\n\n{ast.get_docstring(node)}"


def argument_text(argument, default):
    """As in `seed: int = 0`."""
    text = ast.unparse(argument)
    return text if default is None else f"{text} = {ast.unparse(default)}"


def class_entry(name, node):
    """Its docstring, and a list of its fields and methods."""
    members = []
    for member, following in pairwise([*node.body, None]):
        if isinstance(member, ast.AnnAssign):
            label = f"{member.target.id}: {ast.unparse(member.annotation)}"
            meaning = following.value.value if isinstance(following, ast.Expr) else ""
        elif isinstance(member, ast.FunctionDef):
            is_property = any("property" in ast.unparse(d) for d in member.decorator_list)
            names = ", ".join(argument.arg for argument in member.args.args[1:])
            label = member.name if is_property else f"{member.name}({names})"
            meaning = ast.get_docstring(member) or ""
        else:
            continue
        if not label.startswith(("_", "lines(", "json_fields(")):
            members.append(" ".join([f"- `{label}`", *meaning.split()]))
    return "\n\n".join(filter(None, [f"### `{name}`", ast.get_docstring(node), "\n".join(members)]))


def page():
    """The functions, and then the classes."""
    nodes = {name: definition_of(getattr(exactcert, name)) for name in sorted(exactcert.__all__)}
    functions = [function_entry(*e) for e in nodes.items() if isinstance(e[1], ast.FunctionDef)]
    classes = [class_entry(*e) for e in nodes.items() if isinstance(e[1], ast.ClassDef)]
    return "\n\n".join([OPENING, "## Functions", *functions, "## Classes", *classes])


if __name__ == "__main__":
    print(page())
