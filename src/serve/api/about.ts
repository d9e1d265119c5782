import { STATUS_CODES } from 'node:http';
import { PACKAGE_VERSION } from '../../package-files.js';
import { DIMENSIONS, dimension } from '../../query/dimensions.js';
import { FILTER_NAMES, FILTERS, SWITCH_NAMES, SWITCHES } from '../../query/filters.js';
import { LocalTime } from '../../query/intervals.js';
import { MEASURE_NAMES, MEASURES } from '../../query/measures.js';
import { hasKind } from '../../query/sources.js';
import { Zone } from '../../time/zone.js';
import { route } from './route.js';

export const about = route({
  parameters: [],
  isFiltered: false,
  async answer({ source, view }) {
    const zone = new Zone(source.settings.timezone);
    const dimensions = Object.entries(DIMENSIONS).map(([name, { about, argument }]) => {
      const example = dimension(argument ? `${name}:1` : name);
      const needsGeoip = hasKind([example.expression({ local: new LocalTime(zone), routes: [] })], 'geo');
      return {
        name,
        about,
        argument: argument ?? null,
        is_text: example.isFreeText || example.spelling !== undefined,
        is_available: !needsGeoip || Boolean(source.settings.geoip?.length),
      };
    });
    return {
      version: PACKAGE_VERSION,
      source: source.name,
      growth: source.growth,
      timezone: zone.name,
      ...(await (await view()).extent()),
      has_audience: !source.settings.clickhouse,
      statuses: STATUS_CODES,
      dimensions,
      measures: MEASURE_NAMES.map((name) => ({ name, about: MEASURES[name].about })),
      filters: FILTER_NAMES.map((name) => ({
        name,
        about: FILTERS[name].about,
        takes_commas: 'commas' in FILTERS[name],
      })),
      switches: SWITCH_NAMES.map((name) => ({ name, about: SWITCHES[name].about })),
    };
  },
});
