package io.github.concurrencylimiter.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.concurrencylimiter.fixtures.RedisServer;
import io.lettuce.core.RedisURI;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs, settings, names and keys. Nothing here connects. */
class SettingsTest {

    private final Layout layout = new Layout("app", "partner");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redis://my_redis:7000/2",
                " redis://my_redis:7000/2\r\n",
                "\"redis://my_redis:7000/2\"",
                "' REDIS://my_redis:7000/2 '",
                "redis://me:p@ss@my_redis:7000/2"
            })
    void urlsAreReadAsPeopleTypeThem(String url) {
        RedisURI uri = RedisUrl.parse(url);
        assertThat(List.of(uri.getHost(), uri.getPort(), uri.getDatabase())).isEqualTo(List.of("my_redis", 7000, 2));
    }

    @Test
    void sentinelUrlNamesSeveralSentinels() {
        RedisURI uri = RedisUrl.parse("rediss-sentinel://:pw@one:1,two:2/3#main");
        assertThat(uri.getSentinels()).extracting(RedisURI::getPort).containsExactly(1, 2);
        assertThat(uri.getSentinelMasterId()).isEqualTo("main");
        assertThat(uri.isSsl()).isTrue();
    }

    @Test
    void sentinelsMayBeIpv6AddressesAmongOthers() {
        assertThat(RedisUrl.parse("redis-sentinel://:pw@[::1]:1,two:2,[2001:db8::3]/3#main")
                        .getSentinels())
                .extracting(sentinel -> sentinel.getHost() + " " + sentinel.getPort())
                .containsExactly("::1 1", "two 2", "2001:db8::3 26379");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "s3cr3t",
                ":s3cr3t@host:1",
                "s3cr3t://host",
                "redis://",
                "redis://:s3cr3t",
                "redis://me:s3cr3t",
                "redis://:s3cr3t@",
                "redis://:s3cr3t x@host",
                "redis://:s3cr3t%@host",
                "redis://:s3cr3t#x@host",
                "redis://s3cr3t?x@host",
                "redis://me:x/s3cr3t@host",
                "redis://:s3cr3t@host:port",
                "redis://:s3cr3t@host:99999",
                "redis://:s3cr3t@my_host:99999",
                "redis://:s3cr3t@one:1,two:2",
                "redis://host/s3cr3t",
                "redis-sentinel://:s3cr3t@host:1",
                "redis-sentinel://me:s3cr3t#main",
                "redis-sentinel://s3cr3t#x@host:1"
            })
    void malformedUrlIsRefusedWithoutBeingQuoted(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedisPermits.builder(url))
                .withMessageStartingWith("The Redis url ")
                .withMessageNotContaining("s3cr3t")
                .withNoCause();
    }

    @Test
    void badSettingsAreNamedWithTheirValues() {
        RedisPermits.Builder builder = RedisPermits.builder("redis://127.0.0.1:" + RedisServer.freePort());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.lease(Duration.ofMillis(15)))
                .withMessage("The Redis lease must be from 1000 ms to a day, but is PT0.015S");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.timeout(Duration.ZERO))
                .withMessageContaining("timeout must be from 1 ms");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.timeout(Duration.ofSeconds(8)).build())
                .withMessage("The Redis timeout must be at most half the lease (15000 ms), but is 8000 ms");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.lease(null))
                .withMessageContaining("lease must be set");
        for (String prefix : List.of(" ", "{app}", "my app", "x".repeat(101))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> builder.keyPrefix(prefix))
                    .withMessageContaining("keyPrefix must be");
        }
    }

    @Test
    void nameCannotEmptyOrEndItsHashTag() {
        assertThat(new Layout("app", "A}:b").wholeLimit().leases()).isEqualTo("app:v1:{a%7D%3Ab}:leases");
        assertThatIllegalArgumentException().isThrownBy(() -> new Layout("app", "-_"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Layout("app", "a\nb"))
                .withMessageContaining("'a?b'");
    }

    /** These forms are part of format v1. */
    @Test
    void keysBecomeTheDigestOfTheirText() {
        assertThat(List.of(42, 42L, new BigDecimal("1.50"), DayOfWeek.MONDAY, new UUID(1, 2)))
                .map(layout::keyOf)
                .isEqualTo(Stream.of("42", "42", "1.50", "MONDAY", "00000000-0000-0001-0000-000000000002")
                        .map(layout::keyOf)
                        .toList());
        assertThat(List.of("", "42", "a:b\r\n{#}", ":".repeat(67)))
                .map(layout::keyOf)
                .doesNotHaveDuplicates()
                .allMatch(key -> key.matches("#[0-9a-f]{64}"));
        assertThat(layout.keyOf("abc")).isEqualTo("#ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        assertThat(layout.keyOf("a".repeat(1_000_000)))
                .isEqualTo("#cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    }

    @Test
    void keyOfAnotherTypeIsRefusedWithoutBeingShown() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> layout.keyOf(List.of("s3cr3t")))
                .withMessageContainingAll("'partner'", "a string, a number, an enum or a UUID")
                .withMessageNotContaining("s3cr3t");
    }
}
