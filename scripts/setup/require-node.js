/**
 * Exits with one line if Node is too old, where a native module would crash without a message. Import it first, and
 * keep its syntax compatible with old Node versions.
 */
const REQUIRED_MAJOR_VERSION = 26

if (Number.parseInt(process.versions.node, 10) < REQUIRED_MAJOR_VERSION) {
  console.error(
    `turnout: Node ${REQUIRED_MAJOR_VERSION} or later is required, but this is Node ${process.versions.node}.`,
  )
  process.exit(1)
}
