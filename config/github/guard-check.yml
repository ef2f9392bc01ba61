# .github/workflows/guard-check.yml in a project's repository. It fails a pull request that adds or
# changes an instruction file, until a reviewer has signed that file in the vault.
#
# Set four repository variables:
#   ZIGGURAT_VAULT       the vault's repository, as OWNER/NAME
#   ZIGGURAT_TRUST_PIN   what `ziggurat trust show` prints on a reviewer's machine
#   ZIGGURAT_GIT         the URL of Ziggurat's repository
#   ZIGGURAT_REV         the commit of it to install
# For a private vault, also set the secret ZIGGURAT_VAULT_KEY to a read-only deploy key.
name: Guard

# Under `pull_request` a pull request would run its own copy of this file, and could drop the check.
# Under this trigger it is only data, so never add a step that runs anything from the checkout.
on: pull_request_target

permissions:
  contents: read

jobs:
  guard:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout, whose .cargo/config.toml or rust-toolchain.toml could steer Cargo.
      - name: Install Ziggurat
        env:
          URL: ${{ vars.ZIGGURAT_GIT }}
          REV: ${{ vars.ZIGGURAT_REV }}
        run: cargo install --locked --git "$URL" --rev "$REV" ziggurat-cli
      # Beside the project and not in it, so that a pull request cannot supply its own vault.
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.ZIGGURAT_VAULT }}
          ssh-key: ${{ secrets.ZIGGURAT_VAULT_KEY }}
          path: vault
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: project
          persist-credentials: false
          # Without this, the action refuses a fork's pull request. It is safe only because the job
          # runs nothing from the checkout. Do not add `--diff` below: a link or an import in the
          # pull request could make it print a file of the vault.
          allow-unsafe-pr-checkout: true
      - name: Check the instruction files
        working-directory: project
        env:
          ZIGGURAT_TRUST_PIN: ${{ vars.ZIGGURAT_TRUST_PIN }}
        run: |
          : "${ZIGGURAT_TRUST_PIN:?set this repository variable}"
          GITHUB_WORKSPACE="$PWD" ziggurat guard --root ../vault --format github
