from specfix.cli import main

main()
