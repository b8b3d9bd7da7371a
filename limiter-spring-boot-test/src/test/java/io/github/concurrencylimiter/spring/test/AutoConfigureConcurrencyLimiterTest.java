package io.github.concurrencylimiter.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** A context with no auto-configuration of its own, as in the barest slice. */
@SpringJUnitConfig(AutoConfigureConcurrencyLimiterTest.Quotes.class)
@TestPropertySource(
        properties = {
            "concurrency-limiter.strict=true",
            "concurrency-limiter.instances.quotes.max-concurrent=0",
            "concurrency-limiter.executors.mail.max-concurrent=3"
        })
@AutoConfigureConcurrencyLimiter
class AutoConfigureConcurrencyLimiterTest {

    static class Quotes {
        @ConcurrencyLimited(name = "quotes", fallbackMethod = "cached")
        public String quote() {
            return "live";
        }

        String cached() {
            return "cached";
        }
    }

    @Test
    void methodsAreLimited(@Autowired Quotes quotes) {
        assertThat(quotes.quote()).isEqualTo("cached");
    }

    @Test
    void executorsExist(@Qualifier("mail") LimitedExecutor mail) {
        assertThat(mail.stats().maxConcurrent()).isEqualTo(3);
    }

    @Test
    void everyAutoConfigurationIsImportedOrKnownToBeLeftOut() {
        ClassLoader loader = getClass().getClassLoader();
        var imported = ImportCandidates.load(AutoConfigureConcurrencyLimiter.class, loader)
                .getCandidates();

        assertThat(ImportCandidates.load(AutoConfiguration.class, loader))
                .filteredOn(name -> name.startsWith("io.github.concurrencylimiter") && !imported.contains(name))
                .isNotEmpty()
                .allMatch(name -> name.matches(".*(Metrics|Endpoint|Observation|Refresh|Kafka|Grpc)AutoConfiguration"));
    }
}
