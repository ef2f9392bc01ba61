# .github/workflows/vault-check.yml in the vault's repository. Set these repository variables:
#   ZIGGURAT_TRUST_PIN      the fingerprint that `ziggurat trust show` prints on a reviewer's machine
#   ZIGGURAT_HISTORY_FLOOR  each `head` that it prints, joined by commas, if there is any
#   ZIGGURAT_GIT            the URL of Ziggurat's repository
#   ZIGGURAT_REV            the commit of it to install
name: Vault

# Under `pull_request` a pull request would run its own copy of this file, and could drop the pin.
# Under this trigger it is only data, so never add a step that runs anything from the checkout.
on: pull_request_target

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout, whose .cargo/config.toml or rust-toolchain.toml could steer Cargo.
      - name: Install Ziggurat
        env:
          URL: ${{ vars.ZIGGURAT_GIT }}
          REV: ${{ vars.ZIGGURAT_REV }}
        run: cargo install --locked --git "$URL" --rev "$REV" ziggurat-cli
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
          # Without this, the action refuses a fork's pull request. It is safe only because the
          # job has no secret, no cache and a read-only token, and runs nothing from the checkout.
          allow-unsafe-pr-checkout: true
      - name: Check the vault
        env:
          ZIGGURAT_TRUST_PIN: ${{ vars.ZIGGURAT_TRUST_PIN }}
          FLOOR: ${{ vars.ZIGGURAT_HISTORY_FLOOR }}
        run: |
          : "${ZIGGURAT_TRUST_PIN:?set this repository variable}"
          ziggurat check --root . --format github ${FLOOR:+--history-floor "$FLOOR"}
