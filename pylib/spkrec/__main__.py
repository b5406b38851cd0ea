from spkrec.cli import main

main()
