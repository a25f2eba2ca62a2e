"""The reference of the commands, from their parsers."""

from argparse import Action, ArgumentParser

from docs.generator import ROOT, one_line, table, with_introduction

from geld.cli import COMMANDS

PAGE = ROOT / "docs/reference/commands.md"


def text() -> str:
    parts = []
    for name, module in COMMANDS.items():
        module.add_arguments(parser := ArgumentParser(f"geld {name}", add_help=False))
        actions = parser._actions
        required = [_form(each) for each in actions if each.required or not each.option_strings]
        parts += [
            f"## geld {name}\n",
            one_line(module.__doc__) + "\n",
            f"```\n{' '.join([parser.prog, *required])}\n```\n",
            table(["Argument", "Meaning"], [[f"`{_form(a)}`", _help(a)] for a in actions]),
        ]
    return with_introduction(PAGE, parts)


def _form(action: Action) -> str:
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    if action.nargs == "*":
        return f"[{value} ...]"
    return " ".join([*action.option_strings[-1:], *([] if action.nargs == 0 else [value])])


def _help(action: Action) -> str:
    words = one_line(action.help).replace("%%", "%")
    return words[:1].upper() + words[1:]
