"""The arguments that several of the `worktree` commands take."""

import click

branch_argument = click.argument("branch")
message_option = click.option("--message", "-m", help="For the commit of uncommitted work.")
leave_option = click.option(
    "--leave-uncommitted", is_flag=True, help="Take only what is already committed."
)
