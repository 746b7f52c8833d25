"""`python -m exactcert`."""

from exactcert.cli.main import main

if __name__ == "__main__":
    main()
