from collegium_cli.main import main

main()
