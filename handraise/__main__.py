from handraise import main

main()
