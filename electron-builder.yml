appId: app.turnout.desktop
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
directories:
  buildResources: resources
icon: resources/icon.png
electronLanguages: [en, en-US]

# scripts/package.ts adds the build itself.
files:
  - LICENSE
  - NOTICE
  # These two packages ship every platform's binaries.
  - "!node_modules/onnxruntime-node/bin/*/!(${platform})/**"
  - "!node_modules/onnxruntime-node/bin/*/*/!(${arch})/**"
  - "!node_modules/better-sqlite3/prebuilds/!(${platform}-${arch}.node)"
  # Sources, and what only an install script uses.
  - "!node_modules/better-sqlite3/{deps,src}/**"
  - "!node_modules/onnxruntime-*/{lib,script}/**"
  - "!node_modules/{adm-zip,global-agent,node-addon-api}/**"
  - "!node_modules/**/*.map"
# The native modules use N-API, so the same binaries load in Node and Electron.
npmRebuild: false
asar:
  smartUnpack: false
asarUnpack:
  - node_modules/onnxruntime-node/bin/**
  - node_modules/@vscode/ripgrep-*/bin/**
  - "**/*.node"

# docs/development.md gives the reasons.
electronFuses:
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # Setting a fuse breaks the signature without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

linux:
  target: AppImage
  category: Utility
mac:
  target: dmg
  category: public.app-category.productivity
  hardenedRuntime: true
  entitlements: resources/entitlements.mac.plist
  entitlementsInherit: resources/entitlements.mac.plist
  extendInfo:
    NSLocalNetworkUsageDescription: Turnout connects to the model servers that you add on your network.
win:
  target: nsis
