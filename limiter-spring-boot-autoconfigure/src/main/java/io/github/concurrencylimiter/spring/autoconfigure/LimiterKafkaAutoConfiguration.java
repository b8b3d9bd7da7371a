package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.kafka.KafkaField;
import io.github.concurrencylimiter.spring.kafka.ListenerDefaults;
import io.github.concurrencylimiter.spring.kafka.RetryingEndpointRegistry;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Role;
import org.springframework.kafka.listener.DefaultErrorHandler;

/** Keeps Spring Kafka from skipping a record whose listener meets a rejection. */
@AutoConfiguration
@ConditionalOnClass(DefaultErrorHandler.class)
@ImportRuntimeHints(KafkaField.Hints.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class LimiterKafkaAutoConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ListenerDefaults concurrencyLimiterKafkaDefaults() {
        return new ListenerDefaults();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanFactoryPostProcessor concurrencyLimiterKafkaRegistry() {
        return RetryingEndpointRegistry::replaceTheDefault;
    }
}
