package io.github.concurrencylimiter;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallContextHeadersTest {

    private static final CallContext OWN =
            CallContext.empty().withPriority(Priority.LOW).withTenant("own");

    private static Map<String, String> written(CallContext context) {
        Map<String, String> headers = new HashMap<>();
        CallContextHeaders.write(context, headers::put);
        return headers;
    }

    private static CallContext read(CallContext context, String name, String value) {
        return CallContextHeaders.read(context, Map.of(name, value)::get);
    }

    @Test
    void writesOnlyWhatTheContextHas() {
        assertThat(written(CallContext.empty())).isEqualTo(Map.of("Limiter-Priority", "normal"));

        Map<String, String> headers = written(CallContext.empty()
                .withPriority(Priority.HIGH)
                .withTenant("Müller + Söhne\r\nX: 1")
                .withTimeout(Duration.ofMinutes(2)));

        assertThat(headers)
                .containsOnlyKeys(CallContextHeaders.NAMES)
                .containsEntry("Limiter-Priority", "high")
                .containsEntry("Limiter-Tenant", "M%C3%BCller%20%2B%20S%C3%B6hne%0D%0AX%3A%201");
        assertThat(Long.parseLong(headers.get("Limiter-Timeout"))).isBetween(60_000L, 120_000L);
    }

    @Test
    void anyTenantArrivesAsItsBoundedTextAndStaysSoOverAnotherHop() {
        Random random = new Random(7);
        for (int round = 0; round < 2_000; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(200), 0, round % 2 == 0 ? 0x80 : 0xD800).forEach(text::appendCodePoint);
            Map<String, String> headers = written(OWN.withTenant(text));

            CallContext arrived = CallContextHeaders.read(CallContext.empty(), headers::get);

            assertThat(headers.get("Limiter-Tenant")).matches("[\\w.*%-]{0,1152}");
            assertThat(arrived.tenant()).contains(CallContextHeaders.boundedTenant(text.toString()));
            assertThat(written(arrived)).isEqualTo(headers);
        }
    }

    @Test
    void longTenantsAreBoundedAndStayApart() {
        String one = "a".repeat(100_000);

        assertThat(read(OWN, "Limiter-Tenant", one).tenant().orElseThrow())
                .asString()
                .hasSize(64)
                .isNotEqualTo(read(OWN, "Limiter-Tenant", one + "b").tenant().orElseThrow());
    }

    @Test
    void headersWinAsPeopleTypeThem() {
        assertThat(read(OWN, "Limiter-Priority", " HIGH ")).isEqualTo(OWN.withPriority(Priority.HIGH));
        assertThat(read(OWN, "Limiter-Tenant", " a+b@c%2fd ")).isEqualTo(OWN.withTenant("a+b@c/d"));
        assertThat(read(OWN, "Limiter-Timeout", " 0 ").timeLeft()).contains(Duration.ZERO);
    }

    @Test
    void earlierDeadlineHolds() {
        CallContext patient = OWN.withTimeout(Duration.ofHours(1));

        assertThat(read(patient, "Limiter-Timeout", "999999999999999999")).isEqualTo(patient);
        assertThat(read(patient, "Limiter-Timeout", "1000").timeLeft().orElseThrow())
                .isLessThanOrEqualTo(Duration.ofSeconds(1));
    }

    @ParameterizedTest
    @CsvSource({
        "Limiter-Priority, urgent",
        "Limiter-Priority, ''",
        "Limiter-Tenant, 100%",
        "Limiter-Tenant, %-1",
        "Limiter-Tenant, %FF",
        "Limiter-Tenant, Müller",
        "Limiter-Timeout, -1",
        "Limiter-Timeout, 2s",
        "Limiter-Timeout, ''",
        "Limiter-Timeout, 99999999999999999999"
    })
    void valueThatDoesNotParseIsPassedOver(String name, String value) {
        assertThat(read(OWN, name, value)).isEqualTo(OWN);
    }
}
