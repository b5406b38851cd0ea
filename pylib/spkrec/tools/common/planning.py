"""What the tools that turn a recipe's options into config files share."""

from spkrec.tools.common.options import Parser


def add_planning(parser: Parser) -> None:
    parser.operand("settings", "the recipe's options, as lines of `name=value`")
    parser.repeatable("base", "a folder in which to look for the files that the options name", "DIR")
    parser.option("dry_run", False, "write nothing but OUTPUT, and do without data that is not prepared yet")
