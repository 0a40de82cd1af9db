from gradrill.cli import main

main(prog_name="gradrill")
