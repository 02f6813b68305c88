name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # The Linux bundle runs on systems at least as new as the one that made it.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version

      - name: Install the libraries that Qt needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -c 'import runpy; print(*runpy.run_path("src/goodgame/ui/system_libraries.py")["missing_packages"]())' |
            xargs sudo apt-get install --yes --no-install-recommends

      - name: Check and test on Linux
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: scripts/test -q
      - name: Test on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: scripts\test.cmd -q

      - name: Bundle
        if: runner.os != 'Windows'
        run: scripts/bundle
      - name: Bundle on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: scripts\bundle.cmd
      - uses: actions/upload-artifact@v4
        with:
          name: goodgame-${{ runner.os }}
          path: |
            dist/*.zip
            dist/*.tar.xz
          if-no-files-found: error
