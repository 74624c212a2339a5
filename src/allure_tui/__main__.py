"""The entry point of `allure-tui`."""

import gc


def main() -> None:
    gc.set_threshold(200_000)  # imports and results make many objects and no garbage, and each collection walks them
    from allure_tui.cli.main import cli

    try:
        cli(prog_name="allure-tui")
    finally:
        gc.freeze()  # spares the collections that Python makes as it exits


if __name__ == "__main__":
    main()
