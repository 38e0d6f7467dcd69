from inklay.cli import main

main()
