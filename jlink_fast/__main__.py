from jlink_fast.cli import command

if __name__ == "__main__":
    command()
