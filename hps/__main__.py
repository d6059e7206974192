from hps.cli import main

main()
