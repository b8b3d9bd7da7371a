package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.BDDMockito.given;
import static org.mockito.BDDMockito.willReturn;
import static org.mockito.Mockito.verify;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.util.AopTestUtils;
import reactor.core.publisher.Mono;

@SpringBootTest(
        classes = {MockedBeansTest.Application.class, MockedBeansTest.Vendor.class, MockedBeansTest.Reports.class},
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {
            "concurrency-limiter.strict=true",
            "concurrency-limiter.instances.vendor.max-concurrent=0",
            "concurrency-limiter.instances.reports.max-concurrent=2",
            "concurrency-limiter.instances.reports.max-concurrent-per-key=1",
            "concurrency-limiter.pointcuts[0].expression=execution(* *..MockedBeansTest.Vendor.*(..))",
            "concurrency-limiter.pointcuts[0].limiter=vendor"
        })
class MockedBeansTest {

    @ImportAutoConfiguration({
        AopAutoConfiguration.class,
        ConcurrencyLimiterAutoConfiguration.class,
        LimiterAspectAutoConfiguration.class
    })
    @Configuration(proxyBeanMethods = false)
    static class Application {}

    static class Vendor {
        public String fetch() {
            return "live";
        }
    }

    static class Reports {
        @ConcurrencyLimited(name = "reports", key = "#tenant")
        public String build(String tenant) {
            return "live";
        }

        @ConcurrencyLimited(name = "reports", key = "#tenant.strip()")
        public Mono<String> buildLater(String tenant) {
            return Mono.just("live");
        }
    }

    @MockitoBean
    Vendor vendor;

    @MockitoSpyBean
    Reports reports;

    @Autowired
    LimiterRegistry limiters;

    @Test
    void mockReplacesTheBeanOfAPointcutAndIsNotLimited() {
        given(vendor.fetch()).willReturn("mocked");

        assertThat(vendor.fetch()).isEqualTo("mocked");
    }

    @Test
    void keyedMethodOfASpyIsStubbedWithAMatcherAndStaysLimited() {
        given(reports.build(any())).willReturn("stubbed");
        // Behind the proxy, a method that returns a publisher is not called until something subscribes.
        Reports spy = AopTestUtils.getUltimateTargetObject(reports);
        willReturn(Mono.just("stubbed later")).given(spy).buildLater(any());

        assertThat(reports.build("acme")).isEqualTo("stubbed");
        assertThat(reports.buildLater("acme").block(PATIENCE)).isEqualTo("stubbed later");
        try (Permit taken = limiters.get("reports").forKey("acme").acquire()) {
            assertThatThrownBy(() -> reports.build("acme")).isInstanceOf(CallRejectedException.class);
        }
        verify(reports).build(any());
    }
}
