import { find, type Rule } from './rule.js';

/** Tools that test or attack sites. */
const TOOLS = `sqlmap nikto nmap masscan zgrab zmap nuclei wpscan joomscan droopescan dirbuster gobuster feroxbuster
  dirsearch wfuzz ffuf fuzz.faster acunetix netsparker invicti nessus openvas greenbone qualys nexpose rapid7 arachni
  skipfish w3af wapiti whatweb havij commix xsstrike jaeles zaproxy owasp.zap burp.?suite appscan webinspect
  metasploit zmeu morfeus jorgee muieblackcat libredtail l9explore l9tcpid l9scan lkxscan leakix xpanse fscan
  projectdiscovery wpspider cmsmap detectify`;

/** Services that map the hosts of the whole internet for weaknesses. */
const SURVEYS = `censys censysinspect shodan palo.?alto.?networks internet.?measurement netsystemsresearch getodin onyphe
  binaryedge criminalip zoomeye stretchoid shadowserver researchscan modatscanner bitsight cyberresilience gdnplus
  internet-?census genomecrawlerd project.?25499 security.?scanner vulnerability.scanner cms-checker keydrop`;

/** Botnets and tools that are known by a greeting, a misspelling or a word in one place. */
const SIGNATURES = String.raw`\bmozlila/|\bbulid/|\(hydra\)|^expanse\b|^hello,? world(?:/[\d.]+)?$|^(?:hakai|gemini|ronin|yakuza)/2\.0$|^r00ts3c|^custom-asynchttpclient$`;

export const SCANNER_AGENT = new RegExp(
  `(?<![a-z])(?:${`${TOOLS} ${SURVEYS}`.replace(/\s+/g, '|')})(?![a-z])|${SIGNATURES}`,
  'i',
);

export const SCANNER_RULE: Rule = {
  kind: 'text',
  id: 'scanner-agent',
  severity: 'medium',
  summary: 'The agent names a vulnerability scanner, a survey of the whole internet or a botnet.',
  reference: 'CAPEC-310',
  reads: ['user-agent'],
  match: ({ text }) => find(SCANNER_AGENT, text),
  hostile: [
    'User-Agent: Mozilla/5.0 zgrab/0.x',
    'User-Agent: sqlmap/1.8',
    'User-Agent: Mozilla/5.0 (compatible; CensysInspect/1.1; +https://about.censys.io/)',
    'User-Agent: Mozilla/5.0 (compatible; Nmap Scripting Engine; https://nmap.org/book/nse.html)',
    'User-Agent: Hello, World',
  ],
  innocent: [
    'User-Agent: curl/8.5.0',
    'User-Agent: OpenMapTiles/3.1',
    'User-Agent: Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)',
    'User-Agent: BarcodeScanner/4.2 CFNetwork/1490',
  ],
};
