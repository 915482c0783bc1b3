/** The layers of the page, lowest first. docs/architecture.md describes them. */
const LAYERS = ["api", "kit", "model", "features", "app"];

const inAny = (folders) => `^src/(${folders.join("|")})/`;

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, at) => ({
      name: `${layer}-imports-a-higher-layer`,
      severity: "error",
      from: { path: inAny([layer]) },
      to: { path: inAny(LAYERS.slice(at + 1)) },
    })),
    {
      name: "folders-form-a-cycle",
      severity: "error",
      scope: "folder",
      from: { path: "^src/" },
      to: { circular: true },
    },
    {
      name: "file-is-in-no-layer",
      severity: "error",
      from: {},
      to: { path: "^src/", pathNot: inAny(LAYERS) },
    },
  ],
  options: {
    includeOnly: "^src/",
    tsPreCompilationDeps: true, // An import of only types counts too.
    tsConfig: { fileName: "tsconfig.json" },
  },
};
