// Writes the manual as pages that a user's own n8n can show.
const { mkdir, readdir, readFile, writeFile } = require('node:fs/promises');
const { join, posix } = require('node:path');
const markdownIt = require('markdown-it');
const anchors = require('markdown-it-anchor');
const { svgPage } = require('./page');

const ROOT = join(__dirname, '../..');
/** Where the pages lie in the package. Links to pictures start from here. */
const PAGES_FOLDER = 'dist/manual';

/** Each file of the manual, with the name of its page. */
async function pageNames() {
	const names = new Map([
		['README.md', 'index'],
		['CHANGELOG.md', 'changelog'],
		['examples/README.md', 'examples'],
	]);
	for (const file of await readdir(join(ROOT, 'docs'))) {
		if (file.endsWith('.md')) names.set(`docs/${file}`, posix.parse(file).name);
	}
	for (const file of await readdir(join(ROOT, 'examples'))) {
		if (file.endsWith('.json')) names.set(`examples/${file}`, `example-${posix.parse(file).name}`);
	}
	return names;
}

async function markdownOf(file) {
	const text = await readFile(join(ROOT, file), 'utf8');
	if (file.endsWith('.md')) return text;
	const steps = 'Click the text to select it, copy it, and paste it onto the canvas of a workflow.';
	return `# ${posix.basename(file)}\n\n${steps}\n\n~~~workflow\n${text}~~~\n`;
}

/** Where a link in `file` leads from its page. Null for a file that is not installed. */
function targetOf(link, file, names) {
	if (link.startsWith('#') || URL.canParse(link)) return link;
	const [relative, heading] = link.split('#');
	const path = posix.join(posix.dirname(file), relative);
	if (path.startsWith('docs/images/')) return posix.relative(PAGES_FOLDER, path);
	const name = names.get(path) ?? names.get(posix.join(path, 'README.md'));
	return name ? `${name}.svg${heading ? `#${heading}` : ''}` : null;
}

/** The same anchors as on a git host, which the links between pages are written for. */
function slugify(heading) {
	return heading
		.toLowerCase()
		.replace(/[^\p{L}\p{N} _-]/gu, '')
		.replaceAll(' ', '-');
}

async function render(file, names) {
	// An SVG is XML, so one unclosed tag would blank the page. No HTML is passed through.
	const markdown = markdownIt({ xhtmlOut: true, html: false }).use(anchors, { slugify });
	const source = (await markdownOf(file)).replace(/^<!--.*?-->$/gms, '').replace(/<br ?\/?>/g, ' ');
	const tokens = markdown.parse(source, {});
	for (const token of tokens.flatMap((block) => block.children ?? [])) {
		const attribute = { link_open: 'href', image: 'src' }[token.type];
		if (!attribute) continue;
		const target = targetOf(token.attrGet(attribute), file, names);
		if (target) token.attrSet(attribute, target);
		else token.attrs = null;
	}
	const title = markdown.utils.escapeHtml(/^# (.*)/m.exec(source)?.[1] ?? file);
	return svgPage(title, markdown.renderer.render(tokens, markdown.options, {}));
}

exports.buildManual = async (folder = join(ROOT, PAGES_FOLDER)) => {
	const names = await pageNames();
	await mkdir(folder, { recursive: true });
	for (const [file, name] of names) {
		await writeFile(join(folder, `${name}.svg`), await render(file, names));
	}
};
