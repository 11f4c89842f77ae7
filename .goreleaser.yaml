version: 2
project_name: dealverify

# Go stamps the binary with the commit and its tag, which verify --version prints.
builds:
  - main: ./cmd/verify
    binary: verify
    env: [CGO_ENABLED=0]
    targets: [linux_amd64_v1, linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [LICENSE, README.md, docs, examples]

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
