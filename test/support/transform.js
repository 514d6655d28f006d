// Compiles TypeScript for Jest, without checking types: `npm run typecheck` does that.
const { extname } = require('node:path');
const { transformSync } = require('esbuild');

exports.process = (source, path) =>
	transformSync(source, {
		sourcefile: path,
		loader: extname(path).slice(1),
		format: 'cjs',
		target: 'es2023',
		supported: { 'dynamic-import': false },
		jsx: 'automatic',
		jsxImportSource: 'preact',
		sourcemap: 'inline',
	});
