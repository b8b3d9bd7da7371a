package io.github.concurrencylimiter.spring.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.BDDMockito.given;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.mock.mockito.MockBean;

/** Boot 3's own annotation registers its mock past every post-processor, so no pointcut ever sees the bean. */
@SpringBootTest(
        classes = {MockedBeansTest.Application.class, MockedBeansTest.Vendor.class},
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {
            "concurrency-limiter.instances.vendor.max-concurrent=0",
            "concurrency-limiter.pointcuts[0].expression=execution(* *..MockedBeansTest.Vendor.*(..))",
            "concurrency-limiter.pointcuts[0].limiter=vendor"
        })
@SuppressWarnings("removal")
class MockBeanBoot3Test {

    @MockBean
    MockedBeansTest.Vendor vendor;

    @Test
    void mockReplacesTheOnlyBeanOfAPointcut() {
        given(vendor.fetch()).willReturn("mocked");

        assertThat(vendor.fetch()).isEqualTo("mocked");
    }
}
