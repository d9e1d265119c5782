import { readFileSync } from 'node:fs';
import { errorCode, fileProblem, LogsieveError } from '../../../errors.js';
import { isAddress, unmapped } from '../../../net/address.js';

/** The keys that MaxMind, DB-IP, IPinfo and ip-location-db use. */
interface GeoRecord {
  readonly country?: string | { readonly iso_code?: string };
  readonly registered_country?: { readonly iso_code?: string };
  readonly country_code?: string;
  readonly autonomous_system_number?: number;
  readonly autonomous_system_organization?: string;
  readonly asn?: string;
  readonly as_name?: string;
}

const READERS = {
  country: ({ country, country_code, registered_country }: GeoRecord) =>
    country_code ?? (typeof country === 'string' ? country : (country?.iso_code ?? registered_country?.iso_code)),
  asn: ({ autonomous_system_number: number, autonomous_system_organization: name, asn, as_name }: GeoRecord) =>
    [number === undefined ? asn : `AS${number}`, name ?? as_name].filter(Boolean).join(' ') || undefined,
};

export type GeoLookUp = (what: keyof typeof READERS, address: string) => string | undefined;

/** Opens the user's GeoIP files. For each address, the first file that has an answer wins. */
export async function openGeoip(files: readonly string[]): Promise<GeoLookUp> {
  const { Reader } = await import('mmdb-lib');
  const readers = files.map((file) => {
    try {
      return new Reader(readFileSync(file));
    } catch (error) {
      const problem = /^E[A-Z]+$/.test(errorCode(error)) ? fileProblem(error) : 'it is not a MaxMind DB (.mmdb) file.';
      throw new LogsieveError(`Cannot use ${file} for --geoip: ${problem}`);
    }
  });
  return (what, logged) => {
    const address = unmapped(logged);
    // The library answers for malformed addresses too.
    if (!isAddress(address)) return undefined;
    return readers
      .filter(({ metadata }) => metadata.ipVersion === 6 || !address.includes(':'))
      .map((reader) => READERS[what]((reader.get(address) ?? {}) as GeoRecord))
      .find(Boolean);
  };
}
