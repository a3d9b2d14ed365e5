import type { Content } from '../content.js';
import { History } from '../history/history.js';
import { showComparison } from './comparison-page.js';
import { showLive } from './live-page.js';
import { MonitorPage } from './monitor-page.js';

const content: Content = JSON.parse(document.getElementById('content')?.textContent ?? '');

if (content.kind === 'live') showLive();
else if (content.kind === 'comparison') showComparison(content);
else new MonitorPage(new History(content.snapshot), content).draw();
