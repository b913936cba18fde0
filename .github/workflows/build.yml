name: Test and build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        node: ['20.19', 'lts/*']
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - name: Let Chromium and bubblewrap make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the tests need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends bubblewrap strace iproute2 xvfb xauth socat ripgrep \
            libgtk-3-0t64 libnss3 libasound2t64 libgbm1 gnome-keyring libsecret-1-0 dbus
      # test/support/left-out.js says which tests each system leaves out, and why.
      - run: npm test
      - run: npm run test:keyring
        if: runner.os == 'Linux'

  installers:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        # Each runner packages for its own processor, so macOS has two.
        os: [ubuntu-24.04, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: node build/tasks/package.js --installers
        env:
          PORTHOLE_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-artifact@v4
        with:
          name: porthole-${{ runner.os }}-${{ runner.arch }}
          if-no-files-found: error
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.exe
