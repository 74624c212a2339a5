"""Completion for zsh that keeps the option in `--dialect=<Tab>`. Click's own replaces the whole word."""

from click.shell_completion import ZshComplete, add_completion_class


@add_completion_class
class _Zsh(ZshComplete):
    source_template = ZshComplete.source_template.replace(
        "    for type key descr in", "    compset -P 1 '--*='\n    for type key descr in"
    ).replace("compadd -U", 'compadd -U -i "$IPREFIX"')
