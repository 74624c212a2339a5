from allure_tui.cli.main import main

main()
