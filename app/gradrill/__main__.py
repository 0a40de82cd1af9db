from gradrill.cli import main

if __name__ == "__main__":  # the process that draws figures imports this file too
    main(prog_name="gradrill")
