package io.github.concurrencylimiter.spring.kafka;

import static org.springframework.kafka.config.KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.messaging.handler.annotation.support.MessageHandlerMethodFactory;

/** Spring Kafka's registry, which gives each listener {@link AsyncRetries}. No other hook sees a listener's method. */
public final class RetryingEndpointRegistry extends KafkaListenerEndpointRegistry {

    /** Leaves a registry of the application's own alone. */
    public static void replaceTheDefault(ConfigurableListableBeanFactory beans) {
        if (beans.containsBeanDefinition(KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME)
                && beans.getBeanDefinition(KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME)
                        instanceof AbstractBeanDefinition registry
                && KafkaListenerEndpointRegistry.class.getName().equals(registry.getBeanClassName())) {
            registry.setBeanClass(RetryingEndpointRegistry.class);
        }
    }

    @Override
    protected MessageListenerContainer createListenerContainer(
            KafkaListenerEndpoint endpoint, KafkaListenerContainerFactory<?> factory) {
        if (endpoint instanceof MethodKafkaListenerEndpoint<?, ?> listener
                && KafkaField.ENDPOINT_ERROR_HANDLER.of(listener) == null
                && KafkaField.ENDPOINT_METHOD_FACTORY.of(listener) instanceof MessageHandlerMethodFactory methods) {
            AsyncRetries retries = new AsyncRetries(methods);
            listener.setMessageHandlerMethodFactory(retries);
            MessageListenerContainer container = super.createListenerContainer(endpoint, factory);
            retries.runIn(container);
            return container;
        }
        return super.createListenerContainer(endpoint, factory);
    }
}
