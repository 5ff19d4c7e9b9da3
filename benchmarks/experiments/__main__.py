from benchmarks.experiments.command import main

main()
