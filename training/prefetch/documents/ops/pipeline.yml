name: release
on:
  push:
    branches: [trunk]
concurrency:
  cancel-in-progress: true
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 25
    strategy:
      matrix:
        python: ["3.12", "3.13"]
    steps:
      - run: pytest --cov --cov-fail-under=88
  publish:
    needs: test
    environment: production
    steps:
      - run: docker push registry.example/tide
      - uses: actions/upload-artifact@v4
        with:
          retention-days: 5
