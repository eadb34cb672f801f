from rulecrawler.cli import main

main()
