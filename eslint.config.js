import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
    js.configs.recommended,
    {
        languageOptions: {globals: globals.browser},
        rules: {
            'eqeqeq': 'error',
            'max-len': ['error', 100],
            'max-lines-per-function': ['error', 90],
            'no-shadow': 'error',
            'no-var': 'error',
            'prefer-const': 'error',
            'no-restricted-properties': ['error', ...markup.map(property => (
                {property, message: 'Text from a trace must stay text.'}))],
        },
    },
    {files: ['tests/**', 'bench/**'], languageOptions: {globals: globals.node}},
];
