from claimstream.cli.main import main

main()
