// The device's time zone, as a name that both the browser and the server know. Browsers also report `Etc/Unknown`, an offset or nothing.

/**
 * @param {unknown} zone what a device reported, or kept in its storage
 * @returns {string | undefined} nothing if it cannot be used
 */
export function checkedZone(zone) {
  if (typeof zone !== "string") return undefined;
  const [, sign, hours, minutes] = zone.match(/^([+-])(\d\d):(\d\d)$/) ?? [];
  if (sign) return zoneAt(Number(`${sign}1`) * (60 * Number(hours) + Number(minutes)));
  try {
    const name = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
    // The server has the IANA database, which lacks some of ICU's names.
    if (!/^(UTC$|(?!SystemV|Etc\/Unknown)\w+\/)/.test(name)) return undefined;
    return name;
  } catch {
    return undefined;
  }
}

/** @param {number} minutes east of Greenwich */
function zoneAt(minutes) {
  // These names count westwards, and there are only those of whole hours.
  if (minutes % 60 === 0) return minutes ? checkedZone(`Etc/GMT${minutes > 0 ? "-" : "+"}${Math.abs(minutes) / 60}`) : "UTC";
  const offset = `GMT${minutes > 0 ? "+" : "-"}${Math.floor(Math.abs(minutes) / 60)}:${Math.abs(minutes) % 60}`;
  return Intl.supportedValuesOf("timeZone").find((timeZone) => new Date().toLocaleString("en", { timeZone, timeZoneName: "shortOffset" }).endsWith(offset));
}

const reported = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const deviceZone = checkedZone(reported) ?? zoneAt(-new Date().getTimezoneOffset()) ?? "UTC";

/** Whether `deviceZone` comes from an offset alone, which says nothing of summer time. */
export const isZoneGuessed = !checkedZone(reported) || /^[+-]/.test(reported);
