"""Print the options that define a system, or a preset's defaults for them.

Examples:
  spkrec describe-preset
  spkrec describe-preset --preset=best

A line holds an option's name, its default and, without --preset, its help, parted by |.
"""

from dataclasses import fields

from spkrec.pipeline.options import SystemOptions
from spkrec.pipeline.plan import find_preset
from spkrec.pipeline.preset import as_text, load_preset
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.option("preset", "", "a preset's name, or a TOML file")
    parser.option("embeddings", "", "the recipe's option of this name")
    parser.repeatable("base", "a folder in which to look for the file", "DIR")


def run(args: Args) -> None:
    if args.preset:
        preset = find_preset(args.preset, args.base or ["."])
        for name, value in (preset.options | (preset.with_embeddings if args.embeddings else {})).items():
            print(name, as_text(value), sep="|")
        return
    catalogue = load_preset("ivector")
    names = {"front_ends": ", ".join(catalogue.front_ends), "systems": ", ".join(catalogue.systems)}
    for item in fields(SystemOptions):
        print(item.name, as_text(item.default), item.metadata["help"].format(**names), sep="|")
