from egomem.cli.app import main

main()
