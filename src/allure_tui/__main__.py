"""The entry point of `allure-tui`."""

from allure_tui.cli.interpreter import seldom_collecting


def main() -> None:
    with seldom_collecting():
        from allure_tui.cli.main import cli

        cli(prog_name="allure-tui")


if __name__ == "__main__":
    main()
